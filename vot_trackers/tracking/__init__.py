"""Following many targets through a source: prompts, measurements, outputs and drawing."""
