#!/bin/sh
# Exits with 0 if standard input is a version.
# It has a fault on purpose: the dot in its pattern matches any character.
grep -Eqx '(0|[1-9][0-9]*).(0|[1-9][0-9]*)(-rc)?'
