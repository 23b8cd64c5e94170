package dev.headrace.coordinator.assign;

import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Finds the cheapest of the largest flows from {@link #SOURCE} to {@link #SINK}, by the primal-dual method: nodes get
 * prices at which the cheapest paths cost nothing, Dinic's algorithm fills all those paths at once, and so on. That
 * takes a round for each distinct cost of a path, and an assignment has few.
 *
 * <p>Build it, {@link #solve} it once, then read it. Among equals, the edge that was added first is used first.
 */
final class FlowNetwork {
    static final int SOURCE = 0;
    static final int SINK = 1;
    static final int UNLIMITED = Integer.MAX_VALUE;
    static final int NONE = -1;

    private int nodeCount = 2;
    private int edgeCount;

    // By edge. An edge has an even number, and the next one is its reverse, whose room is the edge's flow.
    private int[] target = new int[16];
    private int[] room = new int[16];
    private int[] cost = new int[16];
    private int[] nextEdge = new int[0];

    // By node.
    private int[] firstEdge = new int[0];
    private long[] price = new long[0];
    private int[] depth = new int[0];

    int addNode() {
        return nodeCount++;
    }

    int nodeCount() {
        return nodeCount;
    }

    int edgeCount() {
        return edgeCount;
    }

    /** Adds an edge whose cost for each unit is not negative. */
    int addEdge(int from, int to, int capacity, int unitCost) {
        if (edgeCount == target.length) {
            target = Arrays.copyOf(target, 2 * edgeCount);
            room = Arrays.copyOf(room, 2 * edgeCount);
            cost = Arrays.copyOf(cost, 2 * edgeCount);
        }
        int edge = edgeCount;
        edgeCount += 2;
        target[edge] = to;
        room[edge] = capacity;
        cost[edge] = unitCost;
        target[edge + 1] = from;
        cost[edge + 1] = -unitCost;
        return edge;
    }

    void widen(int edge) {
        room[edge]++;
    }

    int capacity(int edge) {
        return room[edge] + flow(edge);
    }

    int flow(int edge) {
        return room[edge + 1];
    }

    /** Returns the size of the flow. */
    int solve() {
        firstEdge = new int[nodeCount];
        Arrays.fill(firstEdge, NONE);
        nextEdge = new int[edgeCount];
        for (int edge = edgeCount - 1; edge >= 0; edge--) {
            nextEdge[edge] = firstEdge[origin(edge)];
            firstEdge[origin(edge)] = edge;
        }
        price = new long[nodeCount];
        depth = new int[nodeCount];
        int total = 0;
        do {
            while (measureDepths()) {
                total += fillShortestPaths();
            }
        } while (reprice());
        return total;
    }

    /** Whether the source could still send more to this node. It holds only for a network without costs. */
    boolean isOversupplied(int node) {
        return depth[node] != NONE;
    }

    /** Tells of each edge out of a node that carries something. */
    void forEachOutflow(int node, Outflow outflow) {
        for (int edge = firstEdge[node]; edge != NONE; edge = nextEdge[edge]) {
            if (edge % 2 == 0 && flow(edge) > 0) {
                outflow.accept(target[edge], flow(edge));
            }
        }
    }

    interface Outflow {
        void accept(int to, int amount);
    }

    private int origin(int edge) {
        return target[edge ^ 1];
    }

    private long netCost(int from, int edge) {
        return cost[edge] + price[from] - price[target[edge]];
    }

    private boolean isFree(int from, int edge) {
        return room[edge] > 0 && netCost(from, edge) == 0;
    }

    /** Numbers the nodes by their distance in free edges from the source, and tells whether the sink is among them. */
    private boolean measureDepths() {
        Arrays.fill(depth, NONE);
        var queue = new int[nodeCount];
        queue[0] = SOURCE;
        depth[SOURCE] = 0;
        for (int head = 0, tail = 1; head < tail && depth[SINK] == NONE; head++) {
            int node = queue[head];
            for (int edge = firstEdge[node]; edge != NONE; edge = nextEdge[edge]) {
                if (isFree(node, edge) && depth[target[edge]] == NONE) {
                    depth[target[edge]] = depth[node] + 1;
                    queue[tail++] = target[edge];
                }
            }
        }
        return depth[SINK] != NONE;
    }

    // Not recursive: members whose subscriptions overlap in a chain make paths as long as the group is large.
    private int fillShortestPaths() {
        var untried = firstEdge.clone();
        var path = new int[depth[SINK]];
        int total = 0;
        int node = SOURCE;
        while (untried[SOURCE] != NONE) {
            int edge = untried[node];
            if (node == SINK) {
                total += fill(path);
                node = SOURCE;
            } else if (edge == NONE || depth[node] == path.length) {
                int deadEnd = path[depth[node] - 1];
                node = origin(deadEnd);
                untried[node] = nextEdge[deadEnd];
            } else if (isFree(node, edge) && depth[target[edge]] == depth[node] + 1) {
                path[depth[node]] = edge;
                node = target[edge];
            } else {
                untried[node] = nextEdge[edge];
            }
        }
        return total;
    }

    private int fill(int[] path) {
        int amount = UNLIMITED;
        for (int edge : path) {
            amount = Math.min(amount, room[edge]);
        }
        for (int edge : path) {
            room[edge] -= amount;
            room[edge ^ 1] += amount;
        }
        return amount;
    }

    /** Makes the cheapest paths that have room free, by Dijkstra's algorithm. Returns false if there are none. */
    private boolean reprice() {
        record Reached(int node, long distance) {}
        var distance = new long[nodeCount];
        Arrays.fill(distance, Long.MAX_VALUE);
        distance[SOURCE] = 0;
        var frontier = new PriorityQueue<>(Comparator.comparingLong(Reached::distance));
        for (var at = new Reached(SOURCE, 0); at != null && at.distance() < distance[SINK]; at = frontier.poll()) {
            if (at.distance() > distance[at.node()]) {
                continue;
            }
            for (int edge = firstEdge[at.node()]; edge != NONE; edge = nextEdge[edge]) {
                long through = at.distance() + netCost(at.node(), edge);
                if (room[edge] > 0 && through < distance[target[edge]]) {
                    distance[target[edge]] = through;
                    frontier.add(new Reached(target[edge], through));
                }
            }
        }
        if (distance[SINK] == Long.MAX_VALUE) {
            return false;
        }
        for (int node = 0; node < nodeCount; node++) {
            price[node] += Math.min(distance[node], distance[SINK]);
        }
        return true;
    }
}
