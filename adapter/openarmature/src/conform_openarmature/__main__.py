"""`python -m conform_openarmature`."""

from .serve import main

main()
