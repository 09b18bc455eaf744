"""The words that all layers share: tasks and their driver, requests, steps and options."""
