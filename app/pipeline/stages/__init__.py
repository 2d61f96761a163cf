"""One module for each stage of a run. `app.pipeline.runs` has their order."""
