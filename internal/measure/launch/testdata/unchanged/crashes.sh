#!/bin/bash
# Needs: python3
# An interpreter that crashes, with and without a handler of its own, in a script that goes on.
ulimit -c 0
for options in "" "-X faulthandler"; do
    { python3 -S $options -c 'import ctypes; ctypes.string_at(0)' 2>log; } 2>/dev/null
    echo "status $?"
    grep -c 'Segmentation fault' log
done
python3 -S -c 'import time
while time.process_time() < 0.3: pass'
echo done
