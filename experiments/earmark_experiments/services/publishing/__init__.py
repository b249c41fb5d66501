"""Makes a folder to put on the web: samples, anonymous answers, the study file and the report."""
