package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What the seeds have last said, and what follows from it for forming a cluster. */
final class Survey {
    private final Candidate self;
    private final List<Contact> seeds;
    private final Map<Endpoint, Introduction> answers;

    Survey(Candidate self, List<Contact> seeds) {
        this.self = self;
        this.seeds = seeds;
        answers = Contact.answers(seeds);
    }

    /** In the order of the list. */
    List<Candidate> candidates() {
        return answers.values().stream().map(Introduction::candidate).toList();
    }

    List<Uuid> found() {
        return answers.values().stream().map(Introduction::directoryId).toList();
    }

    private boolean isListed() {
        return found().contains(self.directoryId());
    }

    /** The decision that another seed has stored, if it counts this directory in. */
    @Nullable
    Founding foundingThatNamesThisNode() {
        return answers.values().stream()
                .map(Introduction::founding)
                .filter(founding -> founding != null && founding.founderWith(self.directoryId()) != null)
                .findAny()
                .orElse(null);
    }

    /** Whether every seed has found the very same directories, and it falls to this one, the lowest, to decide. */
    boolean isThisNodesTurn() {
        Set<Uuid> all = Set.copyOf(found());
        return all.size() == seeds.size()
                && isListed()
                && all.stream().allMatch(id -> id.compareTo(self.directoryId()) >= 0)
                && answers.values().stream()
                        .allMatch(answer -> answer.founding() == null
                                && Set.copyOf(answer.found()).equals(all));
    }

    /** Every setting that some seed was given. */
    Map<String, String> settings() {
        Map<String, String> all = new TreeMap<>();
        candidates().forEach(candidate -> all.putAll(candidate.terms().settings()));
        return all;
    }

    /** Why a node that belongs to no cluster must not form one, or null. */
    @Nullable
    String whyNotToForm() {
        Map<Uuid, Endpoint> seen = new HashMap<>();
        for (Map.Entry<Endpoint, Introduction> each : answers.entrySet()) {
            Endpoint twin = seen.put(each.getValue().directoryId(), each.getKey());
            if (twin != null) {
                return "--seeds lists one node twice, as " + twin + " and " + each.getKey()
                        + " (or one data directory is a copy of the other); list each node once";
            }
        }
        if (!isListed()) {
            return null;
        }
        for (Map.Entry<Endpoint, Introduction> each : answers.entrySet()) {
            String mismatch = mismatch(each.getKey(), each.getValue());
            if (mismatch != null) {
                return mismatch;
            }
        }
        return null;
    }

    private @Nullable String mismatch(Endpoint seed, Introduction answer) {
        Candidate other = answer.candidate();
        if (!self.terms().clusterName().equals(other.terms().clusterName())) {
            return differs(
                    "--cluster-name",
                    seed,
                    other.terms().clusterName(),
                    self.terms().clusterName());
        }
        if (!other.terms().join().isEmpty()) {
            return "The seed " + seed + " was started with --join, so it forms no cluster; give every seed the same"
                    + " --seeds";
        }
        if (listsOtherNodes(answer)) {
            return differs("--seeds", seed, spelled(other), spelled(self));
        }
        int level = self.formatLevels().highest();
        if (other.formatLevels().highest() != level) {
            return "The format level is " + other.formatLevels().highest() + " on the seed " + seed + " and " + level
                    + " on this node; form a cluster from nodes of one release";
        }
        Setting<Integer> factor = ClusterSettings.DEFAULT_REPLICATION_FACTOR;
        String theirs = Settings.ofCluster(other.terms().settings()).text(factor);
        String ours = Settings.ofCluster(self.terms().settings()).text(factor);
        if (!theirs.equals(ours)) {
            return differs(factor.name(), seed, theirs, ours);
        }
        return settingMismatch(seed, other);
    }

    /** Against every seed's, not only this node's, since whichever decides takes them all. */
    private @Nullable String settingMismatch(Endpoint seed, Candidate other) {
        for (Map.Entry<Endpoint, Introduction> each : answers.entrySet()) {
            for (Map.Entry<String, String> given :
                    each.getValue().candidate().terms().settings().entrySet()) {
                String theirs = other.terms().settings().getOrDefault(given.getKey(), given.getValue());
                if (!theirs.equals(given.getValue())) {
                    return Text.escape(given.getKey()) + " is " + Text.quote(theirs) + " on the seed " + seed + " and "
                            + Text.quote(given.getValue()) + " on the seed " + each.getKey()
                            + "; give every seed the same";
                }
            }
        }
        return null;
    }

    /** Lists may be spelled differently. Equal ones that lead to different directories will soon catch up. */
    private boolean listsOtherNodes(Introduction answer) {
        List<Endpoint> theirs = answer.candidate().terms().seeds();
        if (theirs.size() != seeds.size()) {
            return true;
        }
        return !Set.copyOf(theirs).equals(Set.copyOf(self.terms().seeds()))
                && ((answers.size() == seeds.size() && !found().containsAll(answer.found()))
                        || (answer.foundAll() && !answer.found().containsAll(found())));
    }

    private static String differs(String setting, Endpoint seed, String theirs, String ours) {
        return setting + " is " + Text.quote(theirs) + " on the seed " + seed + " and " + Text.quote(ours)
                + " on this node; give every seed the same";
    }

    /** Whom forming waits for. */
    String waiting() {
        List<String> awaited = new ArrayList<>(Contact.silent(seeds));
        if (awaited.isEmpty()) {
            answers.forEach((address, answer) -> {
                if (!answer.foundAll() && !answer.directoryId().equals(self.directoryId())) {
                    awaited.add(
                            address + " (it has not reached all of its --seeds " + spelled(answer.candidate()) + ")");
                }
            });
        }
        String line = "Waiting for " + (awaited.isEmpty() ? "the seeds to agree" : String.join(", ", awaited))
                + ": forming a cluster needs every seed";
        return isListed()
                ? line
                : line + ". This node (" + self.addresses().peer()
                        + ") has not found itself among them, and a node that"
                        + " is not in --seeds only joins a cluster that they have formed";
    }

    private static String spelled(Candidate node) {
        return Text.escape(node.terms().seeds().stream().map(Endpoint::toString).collect(Collectors.joining(",")));
    }

    static String describe(Founding founding) {
        return "the cluster " + Text.quote(founding.command().clusterName()) + " (id "
                + Text.escape(founding.clusterId()) + ")";
    }
}
