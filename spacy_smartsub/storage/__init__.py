"""Files, saved components and format versions."""
