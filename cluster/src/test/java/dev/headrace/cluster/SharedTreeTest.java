package dev.headrace.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SharedTreeTest {
    @Test
    void behavesLikeASortedMapAndFindsEveryDifference() {
        var random = new Random(1);
        SharedTree<Integer, String> tree = SharedTree.empty();
        var model = new TreeMap<Integer, String>();
        for (int round = 0; round < 500; round++) {
            SharedTree<Integer, String> earlier = tree;
            var earlierModel = new TreeMap<>(model);
            for (int change = random.nextInt(20); change > 0; change--) {
                int key = random.nextInt(200);
                if (random.nextInt(3) == 0) {
                    tree = tree.without(key);
                    model.remove(key);
                } else {
                    model.put(key, key + "@" + round + "." + change);
                    tree = tree.with(key, model.get(key));
                }
            }

            List<String> expected = new ArrayList<>();
            for (int key = 0; key < 200; key++) {
                assertThat(tree.get(key)).isEqualTo(model.get(key));
                if (!String.valueOf(earlierModel.get(key)).equals(String.valueOf(model.get(key)))) {
                    expected.add(earlierModel.get(key) + ">" + model.get(key));
                }
            }
            List<String> found = new ArrayList<>();
            tree.compareWith(earlier, (before, after) -> found.add(before + ">" + after));
            assertThat(found).isEqualTo(expected);
            assertThat(List.copyOf(tree.values())).isEqualTo(List.copyOf(model.values()));
            assertThat(List.copyOf(earlier.values())).isEqualTo(List.copyOf(earlierModel.values()));
        }
    }

    private static int comparisons;

    private record CountedKey(int value) implements Comparable<CountedKey> {
        @Override
        public int compareTo(CountedKey other) {
            comparisons++;
            return Integer.compare(value, other.value);
        }
    }

    @Test
    void aChangeAndItsDiscoveryTouchFewKeys() {
        SharedTree<CountedKey, Integer> tree = SharedTree.empty();
        for (int key = 0; key < 50_000; key++) {
            tree = tree.with(new CountedKey(key), key);
        }
        comparisons = 0;
        List<Integer> removed = new ArrayList<>();

        tree.without(new CountedKey(31_000)).compareWith(tree, (before, after) -> removed.add(before));

        assertThat(removed).containsExactly(31_000);
        assertThat(comparisons).isLessThan(200);
    }
}
