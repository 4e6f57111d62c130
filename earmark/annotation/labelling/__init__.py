"""The queue `label`, in which annotators mark regions on recordings instead of checking items."""
