"""Starts the dashboard: streamlit run app.py"""

from pages._shared import shell

shell.run()
