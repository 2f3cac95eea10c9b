"""Running variants, and turning what they change into Impact and Usefulness."""
