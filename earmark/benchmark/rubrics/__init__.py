"""The rubrics by which a judge scores a reply, and the rules that they must keep."""
