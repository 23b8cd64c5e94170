package dev.headrace.cluster;

/**
 * The nodes of an image, present and former, by id. A former node's entry is kept for ever, which is what keeps its id
 * from being used again.
 *
 * @param standings only those that are not {@link Standing#ORDINARY}
 * @param highestId of any node that there has been, or may have been before a recovery; or 0
 */
record NodeTable(
        SharedTree<Integer, ClusterNode> members,
        SharedTree<Integer, Standing> standings,
        SharedTree<Integer, Departure> departures,
        int highestId) {

    static final NodeTable EMPTY = new NodeTable(SharedTree.empty(), SharedTree.empty(), SharedTree.empty(), 0);

    NodeTable withIdsUsedUpTo(int id) {
        return new NodeTable(members, standings, departures, Math.max(highestId, id));
    }

    NodeTable with(ClusterNode node) {
        return new NodeTable(members.with(node.id(), node), standings, departures, Math.max(highestId, node.id()));
    }

    NodeTable with(int nodeId, Standing standing) {
        return new NodeTable(
                members,
                standing.equals(Standing.ORDINARY) ? standings.without(nodeId) : standings.with(nodeId, standing),
                departures,
                highestId);
    }

    NodeTable with(Departure departure) {
        int id = departure.nodeId();
        return new NodeTable(
                members.without(id), standings.without(id), departures.with(id, departure), Math.max(highestId, id));
    }
}
