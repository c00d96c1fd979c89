"""Where results go: the terminal, spreadsheets, and the files and folders that users name."""
