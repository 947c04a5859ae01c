"""The tables and the script that a study is exported as."""
