"""Bytecode to graphs: exactly, or by porting."""
