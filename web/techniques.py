"""Reader-facing explanations of the techniques."""

EXPLANATIONS = {
    "Appeal to authority": "Treats a claim as settled because someone important backs it.",
    "Appeal to fear/prejudice": "Wins support by stirring dread of the alternative, or of a group.",
    "Bandwagon": "Urges the reader to agree because everyone else does.",
    "Black-and-white Fallacy/Dictatorship": "Offers two choices, or one, where there are more.",
    "Causal Oversimplification": "Blames one cause or culprit for something that has many.",
    "Doubt": "Undermines trust in someone instead of answering them.",
    "Exaggeration/Minimisation": "Makes something sound much larger, or much smaller, than it is.",
    "Flag-waving": "Leans on pride in a nation or a group to carry an argument.",
    "Loaded Language": "Picks words for the feeling that they stir, where a neutral word would do.",
    "Name calling/Labeling": "Sticks a label on a person or group that tells the reader what to feel about them.",
    "Obfuscation, Intentional vagueness, Confusion": "Stays so unclear that readers can hear what they like.",
    "Presenting Irrelevant Data (Red Herring)": "Brings in something beside the point, to draw the eye away.",
    "Reductio ad hitlerum": "Discredits an idea by tying it to a hated group.",
    "Repetition": "Says the same thing until it seems true.",
    "Slogans": "Puts a short, stirring phrase in place of an argument.",
    "Misrepresentation of Someone's Position (Straw Man)": "Attacks a view that the opponent does not hold.",
    "Thought-terminating cliché": "Closes a question with a stock phrase.",
    "Whataboutism": "Meets a charge by accusing the accuser.",
    "Smears": "Damages someone’s reputation instead of disputing their case.",
    "Glittering generalities (Virtue)": "Wraps a person or a cause in fine words or symbols that say nothing firm.",
    "Transfer": "Lends one thing the glory or the disgrace of another by picturing them together.",
    "Appeal to (Strong) Emotions": "Uses a shocking or moving picture in place of a reason.",
}


def get_anchor(technique: str) -> str:
    """Return the element id of `technique` on /method."""
    return f"technique-{list(EXPLANATIONS).index(technique)}"
