"""Model-labelled articles that extend the rated corpus. The files hold offsets and labels, and no article text."""
