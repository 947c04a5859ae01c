"""Assess: how good is this classifier, and is that one really better?"""
