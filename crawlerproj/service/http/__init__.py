"""What the three front ends share: who is asking, the guards, and how a refusal is sent."""
