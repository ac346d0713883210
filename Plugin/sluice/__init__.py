"""Python helpers for Sluice's ParaView proxies."""

from sluice._report import report

__all__ = ["report"]
