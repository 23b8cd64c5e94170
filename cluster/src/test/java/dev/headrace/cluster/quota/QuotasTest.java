package dev.headrace.cluster.quota;

import static dev.headrace.cluster.quota.Direction.FETCH;
import static dev.headrace.cluster.quota.Direction.PRODUCE;
import static dev.headrace.cluster.quota.QuotaEntity.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.command.AlterQuota;
import dev.headrace.cluster.command.Outcome;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class QuotasTest {
    private static final QuotaEntity ADA = new QuotaEntity("ada", null);

    @Test
    void theMostSpecificQuotaWinsWhateverItsRate() {
        List<QuotaEntity> order = List.of(
                new QuotaEntity("ada", "app"),
                new QuotaEntity("ada", DEFAULT),
                ADA,
                new QuotaEntity(DEFAULT, "app"),
                new QuotaEntity(DEFAULT, DEFAULT),
                new QuotaEntity(DEFAULT, null),
                new QuotaEntity(null, "app"),
                new QuotaEntity(null, DEFAULT));
        Quotas quotas = Quotas.NONE
                .with(new Quota(new QuotaEntity("bob", null), 1L, null))
                .with(new Quota(new QuotaEntity("ada", "other"), 1L, null));
        for (QuotaEntity entity : order) {
            quotas = quotas.with(new Quota(entity, 100L + order.indexOf(entity) % 3, null));
        }

        for (QuotaEntity entity : order) {
            assertThat(quotas.limit(PRODUCE, "ada", "app").entity()).isEqualTo(entity);
            quotas = quotas.with(Quota.none(entity));
        }
        assertThat(quotas.limit(PRODUCE, "ada", "app")).isNull();
    }

    @Test
    void eachDirectionFindsItsOwnQuotaAndNoClientIdEscapesTheDefault() {
        Quotas quotas =
                Quotas.NONE.with(new Quota(ADA, 5L, null)).with(new Quota(new QuotaEntity(null, DEFAULT), 6L, 7L));

        assertThat(quotas.limit(PRODUCE, "ada", "app").bytesPerSecond()).isEqualTo(5);
        assertThat(quotas.limit(FETCH, "ada", "app").bytesPerSecond()).isEqualTo(7);
        assertThat(quotas.limit(PRODUCE, "bob", "").bytesPerSecond()).isEqualTo(6);
    }

    @Test
    void aChangeThatWasDecidedOnOlderRatesDoesNothing() {
        ClusterImage image = ClusterImage.EMPTY.withQuotas(Quotas.NONE.with(new Quota(ADA, 5L, null)));

        var applied = new AlterQuota(Quota.none(ADA), new Quota(ADA, null, 9L)).applyTo(image);

        assertThat(applied.reply()).isEqualTo(Outcome.STALE);
        assertThat(applied.image()).isSameAs(image);
    }

    @Test
    void aFullTableTakesChangesButNoMoreEntities() {
        var first = new Quota(ADA, 5L, null);
        Quotas quotas = Quotas.NONE.with(first);
        for (int i = 1; i < Quotas.MAX_QUOTAS; i++) {
            quotas = quotas.with(new Quota(new QuotaEntity(null, "c" + i), 1L, null));
        }
        ClusterImage image = ClusterImage.EMPTY.withQuotas(quotas);
        var bob = new QuotaEntity("bob", null);

        assertThat(new AlterQuota(Quota.none(bob), new Quota(bob, 1L, null))
                        .applyTo(image)
                        .reply()
                        .error())
                .isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(new AlterQuota(first, first.with(FETCH, 2L)).applyTo(image).reply())
                .isEqualTo(Outcome.DONE);
    }
}
