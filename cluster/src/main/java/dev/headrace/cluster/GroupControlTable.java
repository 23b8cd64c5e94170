package dev.headrace.cluster;

import java.util.Collection;

/** The groups for which something is set. Immutable, and the same object until one of them changes. */
public final class GroupControlTable {
    public static final int MAX_GROUPS = 10_000;
    public static final int MAX_BYTES = 4 << 20;

    static final GroupControlTable EMPTY = new GroupControlTable(SharedTree.empty(), SharedTree.empty(), 0);

    private final SharedTree<String, GroupControls> byId;
    private final SharedTree<String, GroupControls> paused;
    private final int sizeBytes;

    private GroupControlTable(
            SharedTree<String, GroupControls> byId, SharedTree<String, GroupControls> paused, int sizeBytes) {
        this.byId = byId;
        this.paused = paused;
        this.sizeBytes = sizeBytes;
    }

    /** Empty controls for a group that has none. */
    public GroupControls of(String groupId) {
        GroupControls controls = byId.get(groupId);
        return controls == null ? GroupControls.none(groupId) : controls;
    }

    /** In the order of their ids. */
    public Collection<GroupControls> all() {
        return byId.values();
    }

    /** Those that are paused, wholly or in part. */
    public Collection<GroupControls> paused() {
        return paused.values();
    }

    public boolean isPaused(String groupId) {
        return paused.get(groupId) != null;
    }

    public boolean isOverfull() {
        return byId.size() > MAX_GROUPS || sizeBytes > MAX_BYTES;
    }

    GroupControlTable with(GroupControls controls) {
        String id = controls.groupId();
        return new GroupControlTable(
                controls.isEmpty() ? byId.without(id) : byId.with(id, controls),
                controls.isPaused() ? paused.with(id, controls) : paused.without(id),
                sizeBytes - of(id).sizeBytes() + controls.sizeBytes());
    }
}
