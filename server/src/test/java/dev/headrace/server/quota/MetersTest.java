package dev.headrace.server.quota;

import static dev.headrace.cluster.quota.QuotaEntity.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.cluster.quota.Quotas.Limit;
import org.junit.jupiter.api.Test;

class MetersTest {
    private static final Limit EACH_CLIENT = limit(null, DEFAULT);

    private final Meters meters = new Meters();

    private static Limit limit(String user, String clientId) {
        return new Limit(Direction.PRODUCE, new QuotaEntity(user, clientId), 1_000);
    }

    @Test
    void clientsShareAnAccountIfTheyAgreeInThePartsThatTheQuotaHas() {
        Limit eachUser = limit(DEFAULT, null);
        assertThat(meters.charge(eachUser, "ada", "a", 1_000, 0)).isZero();
        assertThat(meters.charge(eachUser, "ada", "b", 1_000, 0)).isEqualTo(1_000);
        assertThat(meters.charge(eachUser, "bob", "a", 1_000, 0)).isZero();

        assertThat(meters.charge(EACH_CLIENT, "ada", "a", 1_000, 0)).isZero();
        assertThat(meters.charge(EACH_CLIENT, "bob", "a", 1_000, 0)).isEqualTo(1_000);
        assertThat(meters.charge(EACH_CLIENT, "ada", "b", 1_000, 0)).isZero();
    }

    @Test
    void anIdleClientSavesUpOneSecond() {
        meters.charge(EACH_CLIENT, "ada", "a", 1, 0);

        assertThat(meters.charge(EACH_CLIENT, "ada", "a", 1_250, 3_600_000)).isEqualTo(250);
    }

    @Test
    void pastTheLimitNewClientsShareOneAccountAndOnlySettledAccountsAreForgotten() {
        meters.charge(EACH_CLIENT, "ada", "debtor", 61_000, 0);
        for (int i = 1; i < Meters.MAX_ACCOUNTS; i++) {
            meters.charge(EACH_CLIENT, "ada", "c" + i, 1_000, 0);
        }
        assertThat(meters.charge(EACH_CLIENT, "ada", "late", 1_000, 0)).isZero();
        assertThat(meters.charge(EACH_CLIENT, "ada", "later", 500, 0)).isEqualTo(500);
        assertThat(meters.accounts()).isEqualTo(Meters.MAX_ACCOUNTS + 1);

        meters.charge(EACH_CLIENT, "ada", "new", 1, 2_000);

        assertThat(meters.accounts()).isEqualTo(2);
        assertThat(meters.charge(EACH_CLIENT, "ada", "debtor", 0, 2_000)).isEqualTo(58_000);
    }

    @Test
    void veryLongClientIdsShareOneAccount() {
        String prefix = "x".repeat(Meters.MAX_NAME_CHARS);
        meters.charge(EACH_CLIENT, "ada", prefix + 1, 1_000, 0);

        assertThat(meters.charge(EACH_CLIENT, "ada", prefix + 2, 100, 0)).isEqualTo(100);
    }
}
