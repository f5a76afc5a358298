"""The DSTC11 Track 5 formats, scores and reports."""
