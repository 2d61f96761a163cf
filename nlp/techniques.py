"""The 18 propaganda techniques of the PTC corpus, in the order of the encoder's outputs."""

TECHNIQUES = (
    "Appeal to authority",
    "Appeal to fear/prejudice",
    "Bandwagon",
    "Black-and-white Fallacy/Dictatorship",
    "Causal Oversimplification",
    "Doubt",
    "Exaggeration/Minimisation",
    "Flag-waving",
    "Loaded Language",
    "Name calling/Labeling",
    "Obfuscation, Intentional vagueness, Confusion",
    "Presenting Irrelevant Data (Red Herring)",
    "Reductio ad hitlerum",
    "Repetition",
    "Slogans",
    "Misrepresentation of Someone's Position (Straw Man)",
    "Thought-terminating cliché",
    "Whataboutism",
)
