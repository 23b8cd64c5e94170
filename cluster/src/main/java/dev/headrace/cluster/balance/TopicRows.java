package dev.headrace.cluster.balance;

import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A topic in a {@link Layout}: its rules, and how it is spread over the nodes. */
final class TopicRows {
    private static final class Share {
        int replicas;
        int leaders;
    }

    private static final Share NO_SHARE = new Share();

    final Topic topic;
    final Pin pin;
    final boolean keepsManual;
    final List<Row> rows;

    /** Counted when first needed, which for most topics is never. */
    private @Nullable Map<Site, Share> shares;

    TopicRows(Topic topic, Settings settings) {
        this.topic = topic;
        pin = Pin.of(settings);
        keepsManual = settings.get(TopicSettings.PLACEMENT_KEEP_MANUAL);
        rows = new ArrayList<>(topic.partitions().size());
    }

    /**
     * How much the topic gains if one of something passes from a node with so many to a node with so few. Counts are
     * evened out only to within a tolerance, so what is left uneven should be in the topics with the most partitions.
     */
    double gain(int many, int few) {
        int gap = many - few;
        return gap >= 2 ? 1 + (double) gap / rows.size() : gap;
    }

    int replicasOn(Site site) {
        return shares().getOrDefault(site, NO_SHARE).replicas;
    }

    int leadersOn(Site site) {
        return shares().getOrDefault(site, NO_SHARE).leaders;
    }

    /** Adds one partition's replicas to the shares, or with -1 takes them out. */
    void count(List<Site> sites, int sign) {
        if (shares != null) {
            for (int i = 0; i < sites.size(); i++) {
                Share share = shares.computeIfAbsent(sites.get(i), site -> new Share());
                share.replicas += sign;
                share.leaders += i == 0 ? sign : 0;
            }
        }
    }

    private Map<Site, Share> shares() {
        if (shares == null) {
            shares = new HashMap<>();
            rows.forEach(row -> count(row.sites(), 1));
        }
        return shares;
    }
}
