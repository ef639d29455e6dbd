"""What starts a run: the steps, the Prefect flows and the command line."""
