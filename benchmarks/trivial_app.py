"""The least that a Streamlit app can do: rerun on a click, or draw one Plotly chart."""

import time

import plotly.graph_objects as go
import streamlit as st

if "chart" in st.query_params:
    st.plotly_chart(go.Figure(go.Bar(y=[1, 3, 2])))
else:
    st.button("Rerun")
    st.text(time.time())
