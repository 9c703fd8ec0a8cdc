"""Write text in a hand that a generator has learned."""
