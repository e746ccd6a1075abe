"""Runs conform's plans on the openarmature engine, and reports what happened."""
