"""Users' files as documents: text, tables, JSON, and the exports of literature databases."""
