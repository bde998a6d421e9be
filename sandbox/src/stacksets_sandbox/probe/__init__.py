"""Asks the real service the sandbox's open questions. It uses AWS's API alone, and nothing of the sandbox's own."""
