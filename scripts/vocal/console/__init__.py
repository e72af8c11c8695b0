"""The tuning console. Engines are imported on first use, so that the page is there before they are."""
