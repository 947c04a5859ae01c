import streamlit as st

from pages._shared import shell

shell.enter()
st.title("Assess")
