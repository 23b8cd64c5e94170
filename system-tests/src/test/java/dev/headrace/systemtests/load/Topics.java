package dev.headrace.systemtests.load;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** One topic of each kind, with segments so small that faults land in rolling and compaction too. */
public final class Topics {
    public static final String PAGE_CACHE = "page-cache";
    public static final List<String> OF_EACH_KIND = List.of("plain", History.COMPACTED, PAGE_CACHE);

    /** For the nodes: the journal wraps and compaction runs all the time. */
    public static final Map<String, String> BUSY_STORAGE =
            Map.of("journal.bytes", Integer.toString(4 << 20), "log.retention.check.interval.ms", "100");

    /** In place of a number of replicas: as many as the cluster's size and default allow. */
    public static final int ELASTIC = -1;

    private Topics() {}

    /** Creates the history's topics. A partition that is moved by hand goes back to the balancer. */
    public static void create(Map<String, Object> clientSettings, History history, int replicas) throws Exception {
        int partitions = history.partitions().size() / history.topics().size();
        try (var admin = Admin.create(clientSettings)) {
            admin.createTopics(history.topics().stream()
                            .map(name -> new NewTopic(name, partitions, (short) replicas).configs(settingsOf(name)))
                            .toList())
                    .all()
                    .get();
        }
    }

    private static Map<String, String> settingsOf(String name) {
        Map<String, String> settings = new HashMap<>(Map.of("segment.bytes", Integer.toString(1 << 20)));
        settings.put("placement.keep.manual", "false");
        if (name.equals(PAGE_CACHE)) {
            settings.put("durability", "page-cache");
        } else if (name.equals(History.COMPACTED)) {
            settings.put("cleanup.policy", "compact");
            settings.put("min.cleanable.dirty.ratio", "0.01");
            settings.put("delete.retention.ms", "1000");
        }
        return settings;
    }
}
