package dev.headrace.server.groups;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.settings.GroupConfigs;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.coordinator.group.GroupRules;
import java.util.HashMap;
import java.util.Map;

/**
 * The rules of all groups in one image, parsed once, since every heartbeat asks for them.
 *
 * @param standard for the groups that have nothing set
 */
record Rules(GroupRules standard, Map<String, GroupRules> byGroup) {
    static Rules of(ClusterImage image) {
        var byGroup = new HashMap<String, GroupRules>();
        image.groups().all().forEach(group -> byGroup.put(group.groupId(), parse(group, image)));
        return new Rules(parse(GroupControls.none(""), image), byGroup);
    }

    private static GroupRules parse(GroupControls group, ClusterImage image) {
        Settings own = image.settingsOf(group);
        Settings cluster = image.settings();
        int sessionMs = GroupConfigs.SESSION_TIMEOUT_MS.inForceMs(own, cluster);
        int heartbeatMs = GroupConfigs.HEARTBEAT_INTERVAL_MS.inForceMs(own, cluster);
        return new GroupRules(
                new GroupRules.Timing(
                        sessionMs,
                        // A later change to a cluster-wide default must not make every member time out.
                        heartbeatMs < sessionMs ? heartbeatMs : Math.max(1, sessionMs / 3),
                        GroupConfigs.ASSIGNMENT_INTERVAL_MS.inForceMs(own, cluster)),
                group.policy().allowedTopics(),
                group.policy().allowedTags(),
                group.policy().minMembers(),
                new GroupRules.Pause(group.pause().wholeGroup(), group.pause().topics()));
    }
}
