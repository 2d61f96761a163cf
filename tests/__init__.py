# A package, so that the `tests` that gdeltdoc installs cannot shadow it.
