# shellcheck shell=bash disable=SC2154
# A .npy matrix through every command. Its cells are bytes, so that letters can stand for them.

npy() { printf '\x93NUMPY\1\0\x76\0%-117s\n' "{'descr': '|u1', 'fortran_order': False, 'shape': ($1), }"; }
{ npy '40, 2' && for letter in {a..t}; do printf 'A%s%sA' "$letter" "$letter"; done; } >x.npy
for _ in {1..20}; do printf 'cat\ndog\n'; done >y.txt
{ npy '40,' && for _ in {1..20}; do printf '\1\2'; done; } >y.npy

exits 0 hyperplane train x.npy --labels y.txt -o model.json --report train.html && prints 'chosen by cross-validation'
exits 0 hyperplane train x.npy --labels y.npy --l2 2 --json && prints '"l2": ?2'
exits 0 hyperplane predict model.json x.npy && holds cmp out <(echo prediction && cat y.txt)
exits 0 hyperplane evaluate model.json x.npy --labels - --report scores.html <y.txt && prints 'accuracy  1.0000'
holds grep -q '<svg' train.html scores.html
exits 0 hyperplane inspect model.json && prints '"dog" against "cat"'
for format in c onnx liblinear; do exits 0 hyperplane export model.json --format "$format" -o "model.$format"; done

exits 2 hyperplane train x.npy && says '--labels FILE'
exits 2 hyperplane train "$iris" --labels y.txt && says 'holds its own labels'
exits 2 hyperplane train x.npy --labels y.txt -o y.txt && says 'would be overwritten'
exits 2 hyperplane train x.npy --labels y.txt --stream && says 'leave out --stream'
exits 2 hyperplane train x.npy --labels y.npy --encoding utf-16 && says 'leave out --encoding'
exits 1 hyperplane train x.npy --labels y.txt --text 1 && says 'leave out --text'
exits 1 hyperplane evaluate model.json x.npy --labels y.txt --no-header && says 'leave out --no-header'
exits 1 hyperplane evaluate model.json x.npy --labels y.npy && says 'not among the classes'
exits 1 hyperplane predict model.json x.npy --missing 0 && says 'leave out --missing'
exits 1 hyperplane predict model.json - <x.npy && says 'from a pipe'

npy '2000000000, 768' >lying.npy
exits 1 under_megabytes 300 train lying.npy --labels y.txt && says 'cut short'
