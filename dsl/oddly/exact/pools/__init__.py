"""Lists of dice and cards, which answer questions without listing the rolls."""
