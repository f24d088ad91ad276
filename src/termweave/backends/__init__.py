"""The kinds of model that can translate, each behind the interface in `base.py`."""
