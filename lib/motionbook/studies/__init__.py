"""Measurements that are not recognition rates, speed among them."""
