package dev.headrace.replication.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A transactional id, with a group of the same name and accounts in every book. It has an endless list of orders to
 * carry out, each exactly once, and the group's offset says how far it has got.
 */
final class Desk {
    static final int OPENING_BALANCE = 1_000;

    private static final int ACCOUNTS_PER_BOOK = 2;

    record Account(Book book, String key) {}

    /** With the balances that the accounts have afterwards. */
    record Order(int number, Account from, int fromBalance, Account to, int toBalance) {}

    final String name;

    private final World world;
    private final List<Account> accounts = new ArrayList<>();
    private final Map<Account, Integer> balances = new HashMap<>();
    private final List<Order> orders = new ArrayList<>();
    private final Map<Integer, Transfer> committed = new HashMap<>();
    private int carriedOut;

    Desk(World world, String name, List<Book> books) {
        this.world = world;
        this.name = name;
        for (Book book : books) {
            for (int i = 0; i < ACCOUNTS_PER_BOOK; i++) {
                accounts.add(new Account(book, name + "-" + accounts.size()));
            }
        }
    }

    List<Account> accounts() {
        return accounts;
    }

    Order order(int number) {
        while (orders.size() <= number) {
            Account from = world.pick(accounts);
            Account to = world.pick(accounts.stream()
                    .filter(other -> !other.book().equals(from.book()))
                    .toList());
            int amount = world.between(1, 100);
            orders.add(new Order(orders.size(), from, credit(from, -amount), to, credit(to, amount)));
        }
        return orders.get(number);
    }

    private int credit(Account account, int amount) {
        balances.put(account, balances.getOrDefault(account, OPENING_BALANCE) + amount);
        return balances.get(account);
    }

    /** The least that the group's stable offset can be from now on. */
    int carriedOut() {
        return carriedOut;
    }

    /** Returns the transfer that has carried out the same order before, or null. */
    Transfer noteCommitted(Transfer transfer) {
        carriedOut = Math.max(carriedOut, transfer.order.number() + 1);
        return committed.put(transfer.order.number(), transfer);
    }

    /** Null unless the order is known to have been carried out. */
    Transfer transferOf(int number) {
        return committed.get(number);
    }
}
