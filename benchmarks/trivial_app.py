"""The least that a Streamlit app can do: rerun on a click, or draw Plotly charts."""

import time

import plotly.graph_objects as go
import streamlit as st

if "chart" in st.query_params:
    st.plotly_chart(go.Figure(go.Bar(y=[1, 3, 2])))
elif "six" in st.query_params:  # as many charts as a new seed changes, with nothing to work out
    st.button("Rerun")
    with st.grid(3):
        for index in range(6):
            st.plotly_chart(go.Figure(go.Bar(y=[index, time.time() % 5])), height=250)
else:
    st.button("Rerun")
    st.text(time.time())
