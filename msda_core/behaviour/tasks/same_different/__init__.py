"""The same/different task of Mishra & Hélie's section 2.3.2, and the analysis of their section 3.1."""
