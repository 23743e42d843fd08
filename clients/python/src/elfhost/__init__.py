"""Have elfhost check an AI agent's tool calls before they run."""

from ._gate import Decision, Gate, Question

__all__ = ["Decision", "Gate", "Question"]
