"""Runs conform's portable plans on LangGraph, under one of four instrumentations."""
