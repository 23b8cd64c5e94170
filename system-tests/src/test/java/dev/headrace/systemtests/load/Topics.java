package dev.headrace.systemtests.load;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** One topic of each kind, with segments so small that faults land in rolling and compaction too. */
public final class Topics {
    public static final List<String> OF_EACH_KIND = List.of("plain", History.COMPACTED, "page-cache");

    /** For the nodes: the journal wraps and compaction runs all the time. */
    public static final Map<String, String> BUSY_STORAGE =
            Map.of("journal.bytes", Integer.toString(4 << 20), "log.retention.check.interval.ms", "100");

    private Topics() {}

    /** Creates the history's topics. */
    public static void create(String bootstrap, History history, int replicas) throws Exception {
        int partitions = history.partitions().size() / history.topics().size();
        try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", bootstrap))) {
            admin.createTopics(history.topics().stream()
                            .map(name -> new NewTopic(name, partitions, (short) replicas).configs(settingsOf(name)))
                            .toList())
                    .all()
                    .get();
        }
    }

    private static Map<String, String> settingsOf(String name) {
        Map<String, String> settings = new HashMap<>(Map.of("segment.bytes", Integer.toString(1 << 20)));
        if (name.equals("page-cache")) {
            settings.put("durability", "page-cache");
        } else if (name.equals(History.COMPACTED)) {
            settings.put("cleanup.policy", "compact");
            settings.put("min.cleanable.dirty.ratio", "0.01");
            settings.put("delete.retention.ms", "1000");
        }
        return settings;
    }
}
