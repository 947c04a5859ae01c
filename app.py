"""Starts the dashboard: streamlit run app.py

Streamlit imports this file once to get the server, and then runs it for every page that it draws.
"""

import streamlit as st

from pages._shared.shell import frame, serving

if __name__ == "__main__":
    frame.run()
else:
    app = st.App(__file__, middleware=serving.middleware(), lifespan=serving.lifespan)
