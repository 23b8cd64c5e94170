package dev.headrace.replication.simulation;

import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.PartitionLeader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The transactional workload: tellers move money between accounts, and readers see only what is committed. Its checks
 * hold until faults destroy every copy of something acknowledged, which the ledgers judge.
 */
final class Bank {
    private static final int LIMIT_MS = 60_000;

    final Calls calls;
    final Buffers buffers;

    private final Site site;
    private final World world;
    private final Clients clients;

    private final List<Book> books = new ArrayList<>();
    private final List<Desk> desks = new ArrayList<>();
    private final List<Teller> tellers = new ArrayList<>();
    private final Map<Desk, Teller> newest = new HashMap<>();
    private Ledger transactions;
    private Ledger offsets;
    private int transfers;
    private long producerIds;
    private long connections;
    private boolean closing;

    Bank(Site site, Clients clients, Buffers buffers) {
        this.site = site;
        this.world = site.world();
        this.clients = clients;
        this.buffers = buffers;
        this.calls = new Calls(world, site.network());
        for (Ledger ledger : site.ledgers()) {
            switch (ledger.kind) {
                case TRANSACTIONS -> transactions = ledger;
                case OFFSETS -> offsets = ledger;
                default -> books.add(new Book(this, ledger));
            }
        }
        for (int count = world.between(1, 3); count > 0; count--) {
            desks.add(new Desk(world, "desk" + count, books));
        }
    }

    /** The topics of a run. */
    static List<TopicKind> kinds(World world) {
        List<TopicKind> kinds = new ArrayList<>(List.of(TopicKind.TRANSACTIONS, TopicKind.OFFSETS));
        for (int count = world.chance(0.2) ? 3 : 2; count > 0; count--) {
            kinds.add(world.chance(0.5) ? TopicKind.ACCOUNTS : TopicKind.COMPACTED_ACCOUNTS);
        }
        return kinds;
    }

    void start() {
        desks.forEach(this::hire);
        desks.forEach(desk -> staff(desk, world.pick(List.of(0.0, 0.03, 0.1))));
        clients.every(300, () -> {
            var onlooker = new Teller(world, this, world.pick(desks));
            onlooker.readPosition(offset -> {});
            world.afterMs(100, onlooker::end);
        });
        for (Book book : books) {
            clients.every(400, () -> {
                Run run = world.chance(0.5)
                        ? clients.findLeader(book.ledger)
                        : world.pick(site.machines()).serving();
                if (run != null) {
                    run.request(() -> CommittedReading.consume(world, this, book, run));
                }
            });
        }
    }

    void hire(Desk desk) {
        var teller = new Teller(world, this, desk);
        tellers.add(teller);
        newest.put(desk, teller);
        teller.init();
    }

    /** Replaces a teller that has ended, and at times one that has not, which lives on as a zombie. */
    private void staff(Desk desk, double upsetChance) {
        world.afterMs(world.spread(50, 1_500), () -> {
            if (!closing) {
                Teller latest = newest.get(desk);
                boolean replaced = latest.hasEnded() || world.chance(upsetChance);
                if (world.chance(upsetChance)) {
                    latest.end();
                }
                if (replaced) {
                    hire(desk);
                }
                staff(desk, upsetChance);
            }
        });
    }

    /** Every teller ends where it stands. */
    void stop() {
        closing = true;
        calls.endMishaps();
        tellers.forEach(Teller::end);
    }

    /** What was left open must end with no producer's help, and then each desk must be able to go on. */
    void settle() {
        awaitStable();
        for (Desk desk : desks) {
            int before = desk.carriedOut();
            await(desk.name + " never commits again", () -> {
                if (newest.get(desk).hasEnded()) {
                    hire(desk);
                }
                return desk.carriedOut() > before;
            });
            newest.get(desk).end();
        }
        awaitStable();
    }

    private void awaitStable() {
        for (Book book : books) {
            await("The last stable offset of " + book.ledger + " is stuck", () -> isStable(book));
        }
        for (Desk desk : desks) {
            var reader = new Teller(world, this, desk);
            var answered = new boolean[1];
            reader.readPosition(offset -> {
                answered[0] = true;
                if (offset != desk.carriedOut()) {
                    fail("%s has carried out %d orders, but its offset is %d", desk.name, desk.carriedOut(), offset);
                }
            });
            await("The offset of " + desk.name + " never becomes stable", () -> answered[0]);
            reader.end();
        }
    }

    private boolean isStable(Book book) {
        Run run = runOf(book.ledger.state().leader());
        PartitionLeader leader = run == null ? null : run.leader(book.ledger.id);
        return leader != null && book.firstOpen() == null && leader.lastStableOffset() == leader.endOffset();
    }

    private boolean isStableEverywhere(Book book) {
        return isStable(book)
                && book.ledger.state().replicas().stream()
                        .map(book.ledger.copies::log)
                        .allMatch(log -> log != null
                                && log.endOffset() == book.ledger.records().size());
    }

    /** Once the cluster has converged: every replica shows all that is committed, and no money has come or gone. */
    void audit() {
        awaitStable();
        await(
                "The replicas of a book never agree on its end",
                () -> books.stream().allMatch(this::isStableEverywhere));
        if (isVoid()) {
            return;
        }
        Map<String, Integer> balances = new HashMap<>();
        for (Book book : books) {
            for (int node : book.ledger.state().replicas()) {
                balances.putAll(CommittedReading.scrub(world, this, book, site.machine(node)));
            }
        }
        for (Desk desk : desks) {
            int total = desk.accounts().stream()
                    .mapToInt(account -> balances.getOrDefault(account.key(), Desk.OPENING_BALANCE))
                    .sum();
            if (total != desk.accounts().size() * Desk.OPENING_BALANCE) {
                fail("The %d accounts of %s add up to %d", desk.accounts().size(), desk.name, total);
            }
            for (int number = 0; number < desk.carriedOut(); number++) {
                Transfer transfer = desk.transferOf(number);
                Desk.Order order = desk.order(number);
                if (!isBooked(transfer, order.from(), order.fromBalance())
                        || !isBooked(transfer, order.to(), order.toBalance())) {
                    fail("Order %d of %s is missing from the books", number, desk.name);
                }
            }
        }
        world.reach(Moment.BOOKS_AUDITED);
    }

    private static boolean isBooked(Transfer transfer, Desk.Account account, int balance) {
        return account.book().lines().stream()
                .anyMatch(line -> line.entry.transfer().equals(transfer)
                        && line.entry.balance() == balance
                        && line.fate == Book.Fate.COMMITTED);
    }

    private void await(String otherwise, BooleanSupplier condition) {
        if (!world.runUntil(() -> isVoid() || condition.getAsBoolean(), LIMIT_MS)) {
            fail("%s", otherwise);
            world.throwIfViolated();
        }
    }

    private boolean isVoid() {
        return site.ledgers().stream().anyMatch(ledger -> ledger.lossEpoch() >= 0);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for one method.
    void fail(String format, Object... arguments) {
        if (!isVoid()) {
            world.fail(format, arguments);
        }
    }

    /** A client's request. The answer is null if none came. */
    <T> void callLeader(Ledger partition, Function<Branch, CompletableFuture<T>> request, Consumer<T> onAnswer) {
        // An event of its own, since a future would swallow what the client throws.
        var unused = calls.call(null, clients.findLeader(partition), request)
                .whenComplete((answer, failure) -> world.afterUs(0, () -> onAnswer.accept(answer)));
    }

    /** Null unless there is such a node, and it serves. */
    Run runOf(int node) {
        return node < 0 ? null : site.machine(node).serving();
    }

    Transfer newTransfer(Desk desk, int order) {
        return new Transfer(this, transfers++, desk, desk.order(order));
    }

    long nextConnectionId() {
        return connections++;
    }

    long nextProducerId() {
        return producerIds++;
    }

    boolean isClosing() {
        return closing;
    }

    Ledger transactions() {
        return transactions;
    }

    Ledger offsets() {
        return offsets;
    }

    List<Book> books() {
        return books;
    }

    Book book(PartitionId id) {
        return books.stream()
                .filter(book -> book.ledger.id.equals(id))
                .findFirst()
                .orElseThrow();
    }

    /** Offsets have to be of some topic. The orders themselves are in none. */
    String ordersTopic() {
        return site.metadata().image().topic(books.get(0).ledger.id.topicId()).name();
    }
}
