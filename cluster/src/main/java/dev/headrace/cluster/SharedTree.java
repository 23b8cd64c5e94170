package dev.headrace.cluster;

import java.util.AbstractCollection;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sorted map, as an AVL tree whose versions share every branch that a change did not touch. A change
 * costs the logarithm of the size, and so does finding it again by comparing two versions.
 */
public final class SharedTree<K extends Comparable<K>, V> {
    /** Told of a key whose value was added (no before), removed (no after) or replaced. */
    interface Difference<V> {
        void found(@Nullable V before, @Nullable V after);
    }

    private static final class Branch<K, V> {
        final K key;
        final V value;
        final @Nullable Branch<K, V> left;
        final @Nullable Branch<K, V> right;
        final int height;
        final int size;

        Branch(K key, V value, @Nullable Branch<K, V> left, @Nullable Branch<K, V> right) {
            this.key = key;
            this.value = value;
            this.left = left;
            this.right = right;
            this.height = 1 + Math.max(height(left), height(right));
            this.size = 1 + (left == null ? 0 : left.size) + (right == null ? 0 : right.size);
        }

        Branch<K, V> over(@Nullable Branch<K, V> newLeft, @Nullable Branch<K, V> newRight) {
            return new Branch<>(key, value, newLeft, newRight);
        }

        Branch<K, V> first() {
            return left == null ? this : left.first();
        }
    }

    private final @Nullable Branch<K, V> root;

    private SharedTree(@Nullable Branch<K, V> root) {
        this.root = root;
    }

    public static <K extends Comparable<K>, V> SharedTree<K, V> empty() {
        return new SharedTree<K, V>(null);
    }

    public int size() {
        return root == null ? 0 : root.size;
    }

    public @Nullable V get(K key) {
        Branch<K, V> at = root;
        while (at != null) {
            int order = key.compareTo(at.key);
            if (order == 0) {
                return at.value;
            }
            at = order < 0 ? at.left : at.right;
        }
        return null;
    }

    K firstKey() {
        return Objects.requireNonNull(root, "the tree is empty").first().key;
    }

    public SharedTree<K, V> with(K key, V value) {
        return new SharedTree<>(insert(root, key, value));
    }

    public SharedTree<K, V> without(K key) {
        return new SharedTree<>(remove(root, key));
    }

    /** In the order of the keys. */
    public Collection<V> values() {
        return new AbstractCollection<>() {
            @Override
            public int size() {
                return SharedTree.this.size();
            }

            @Override
            public Iterator<V> iterator() {
                return new Walk<>(root);
            }
        };
    }

    /** Reports, in the order of the keys, each value that is not the same object as in the earlier version. */
    @SuppressWarnings("ReferenceEquality") // Sharing is the point.
    void compareWith(SharedTree<K, V> earlier, Difference<V> difference) {
        var before = new Walk<>(earlier.root);
        var after = new Walk<>(root);
        while (before.hasNext() && after.hasNext()) {
            Branch<K, V> old = before.pending.element();
            Branch<K, V> current = after.pending.element();
            if (old == current) {
                before.pending.pop();
                after.pending.pop();
            } else if (old.height > 1 || current.height > 1) {
                (old.height > current.height ? before : after).split();
            } else if (old.key.compareTo(current.key) < 0) {
                difference.found(before.next(), null);
            } else if (old.key.compareTo(current.key) > 0) {
                difference.found(null, after.next());
            } else if (before.next() != after.next()) {
                difference.found(old.value, current.value);
            }
        }
        before.forEachRemaining(value -> difference.found(value, null));
        after.forEachRemaining(value -> difference.found(null, value));
    }

    /** Goes through a tree in order, keeping the branches ahead whole until they are needed. */
    private static final class Walk<K, V> implements Iterator<V> {
        final Deque<Branch<K, V>> pending = new ArrayDeque<>();

        Walk(@Nullable Branch<K, V> root) {
            push(root);
        }

        void split() {
            Branch<K, V> branch = pending.pop();
            push(branch.right);
            push(branch.over(null, null));
            push(branch.left);
        }

        private void push(@Nullable Branch<K, V> branch) {
            if (branch != null) {
                pending.push(branch);
            }
        }

        @Override
        public boolean hasNext() {
            return !pending.isEmpty();
        }

        @Override
        public V next() {
            while (pending.element().height > 1) {
                split();
            }
            return pending.pop().value;
        }
    }

    private Branch<K, V> insert(@Nullable Branch<K, V> at, K key, V value) {
        if (at == null) {
            return new Branch<>(key, value, null, null);
        }
        int order = key.compareTo(at.key);
        if (order == 0) {
            return new Branch<>(key, value, at.left, at.right);
        }
        return order < 0
                ? balanced(at, insert(at.left, key, value), at.right)
                : balanced(at, at.left, insert(at.right, key, value));
    }

    private @Nullable Branch<K, V> remove(@Nullable Branch<K, V> at, K key) {
        if (at == null) {
            return null;
        }
        int order = key.compareTo(at.key);
        if (order < 0) {
            return balanced(at, remove(at.left, key), at.right);
        }
        if (order > 0) {
            return balanced(at, at.left, remove(at.right, key));
        }
        if (at.right == null) {
            return at.left;
        }
        Branch<K, V> successor = at.right.first();
        return balanced(successor, at.left, remove(at.right, successor.key));
    }

    private Branch<K, V> balanced(Branch<K, V> top, @Nullable Branch<K, V> left, @Nullable Branch<K, V> right) {
        if (left != null && left.height > height(right) + 1) {
            Branch<K, V> inner = left.right;
            return inner != null && inner.height > height(left.left)
                    ? inner.over(left.over(left.left, inner.left), top.over(inner.right, right))
                    : left.over(left.left, top.over(inner, right));
        }
        if (right != null && right.height > height(left) + 1) {
            Branch<K, V> inner = right.left;
            return inner != null && inner.height > height(right.right)
                    ? inner.over(top.over(left, inner.left), right.over(inner.right, right.right))
                    : right.over(top.over(left, inner), right.right);
        }
        return top.over(left, right);
    }

    private static int height(@Nullable Branch<?, ?> branch) {
        return branch == null ? 0 : branch.height;
    }
}
