package dev.headrace.cluster.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.settings.Settings.Origin;
import dev.headrace.cluster.settings.Settings.Source;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static Settings topic(Map<String, String> overrides, Map<String, String> clusterWide) {
        return Settings.ofCluster(ClusterSettings.validate(clusterWide))
                .forTopic(TopicSettings.CATALOGUE.normalize(overrides), 1);
    }

    @Test
    void theTopicBeatsTheClusterAndFinerUnitsBeatCoarser() {
        Map<String, String> hours = Map.of("log.retention.hours", "2");
        Map<String, String> both = Map.of("log.retention.hours", "2", "log.retention.minutes", "3");

        assertThat(topic(Map.of(), Map.of()).get(TopicSettings.RETENTION_MS)).isEqualTo(604_800_000);
        assertThat(topic(Map.of(), hours).get(TopicSettings.RETENTION_MS)).isEqualTo(7_200_000);
        assertThat(topic(Map.of(), both).get(TopicSettings.RETENTION_MS)).isEqualTo(180_000);
        assertThat(topic(Map.of(), Map.of("log.retention.hours", "-1")).get(TopicSettings.RETENTION_MS))
                .isEqualTo(-1);
        Settings overridden = topic(Map.of("retention.ms", " 5 "), both);
        assertThat(overridden.get(TopicSettings.RETENTION_MS)).isEqualTo(5);
        assertThat(overridden.origins(TopicSettings.RETENTION_MS))
                .containsExactly(
                        new Origin("retention.ms", "5", Source.TOPIC),
                        new Origin("log.retention.minutes", "3", Source.CLUSTER),
                        new Origin("log.retention.hours", "2", Source.CLUSTER),
                        new Origin("log.retention.ms", "604800000", Source.DEFAULT));
    }

    @Test
    void everyDefaultIsAllowed() {
        for (Catalogue catalogue : List.of(TopicSettings.CATALOGUE, ClusterSettings.CATALOGUE)) {
            assertThat(catalogue.all())
                    .allSatisfy(setting ->
                            assertThat(setting.normalize(setting.defaultText())).isEqualTo(setting.defaultText()));
        }
    }

    @Test
    void anyBoundOnUnsyncedRecordsMeansSyncing() {
        Map<String, String> relaxed = Map.of("log.durability", "page-cache");

        assertThat(TopicSettings.syncsAppends(topic(Map.of(), Map.of()))).isTrue();
        assertThat(TopicSettings.syncsAppends(topic(Map.of(), relaxed))).isFalse();
        assertThat(TopicSettings.syncsAppends(topic(Map.of("flush.messages", "1"), relaxed)))
                .isTrue();
        assertThat(TopicSettings.syncsAppends(topic(Map.of("flush.messages", "500"), relaxed)))
                .isTrue();
        assertThat(TopicSettings.syncsAppends(topic(Map.of("flush.ms", "1000"), relaxed)))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            retension.ms                   | 1      | did you mean retention.ms?
            log.segment.bytes              | 1      | did you mean segment.bytes?
            RETENTION_MS                   | 1      | did you mean retention.ms?
            colour                         | red    | docs/settings.md lists them all
            retention.ms                   | soon   | a whole number, at least -1
            segment.bytes                  | 100    | from 1048576 to
            min.cleanable.dirty.ratio      | NaN    | a number from 0.0 to 1.0
            cleanup.policy                 | shred  | list of compact, delete
            durability                     | none   | one of fsync, page-cache
            compression.gzip.level         | 0      | from 1 to 9
            preallocate                    | yes    | true or false
            remote.storage.enable          | true   | must be false. There is no tiered storage
            unclean.leader.election.enable | true   | must be false
            """)
    void aMistakeIsRefusedWithItsRemedy(String name, String value, String remedy) {
        assertThatThrownBy(() -> TopicSettings.CATALOGUE.normalize(Map.of(name, value)))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll(name, remedy);
    }

    @Test
    void textFromUsersCannotBreakALine() {
        assertThatThrownBy(() -> ClusterSettings.validate(Map.of("a\nb", "1"))).hasMessageContaining("'a\\nb'");
        assertThatThrownBy(() -> ClusterSettings.validate(Map.of("num.partitions", "1\n2")))
                .hasMessageContaining("'1\\n2'");
    }

    @Test
    void aStoredValueOutsideTodaysLimitsIsStillRead() {
        Settings stored = Settings.ofCluster(Map.of()).forTopic(Map.of("segment.bytes", "100"), 1);

        assertThat(stored.get(TopicSettings.SEGMENT_BYTES)).isEqualTo(100);
    }
}
