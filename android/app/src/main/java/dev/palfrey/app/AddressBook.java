package dev.palfrey.app;

import android.content.ContentProviderOperation;
import android.content.ContentResolver;
import android.content.OperationApplicationException;
import android.database.Cursor;
import android.net.Uri;
import android.os.RemoteException;
import android.provider.ContactsContract;
import android.provider.ContactsContract.CommonDataKinds.Email;
import android.provider.ContactsContract.CommonDataKinds.Phone;
import android.provider.ContactsContract.CommonDataKinds.StructuredName;
import android.provider.ContactsContract.Data;
import android.provider.ContactsContract.RawContacts;
import android.text.TextUtils;
import dev.palfrey.core.Device;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and adds contacts. */
final class AddressBook {
    private AddressBook() {}

    static List<Device.Contact> read(ContentResolver resolver) throws Device.Failure {
        Map<String, Device.Contact> contacts = new LinkedHashMap<>();
        String[] columns = {Data.CONTACT_ID, Data.DISPLAY_NAME, Data.MIMETYPE, Data.DATA1};
        // The row of a name brings in a contact that has neither a number nor an address.
        String[] kinds = {Phone.CONTENT_ITEM_TYPE, Email.CONTENT_ITEM_TYPE, StructuredName.CONTENT_ITEM_TYPE};
        try (Cursor rows = resolver.query(Data.CONTENT_URI, columns, Data.MIMETYPE + " IN (?, ?, ?)", kinds,
                Data.SORT_KEY_PRIMARY)) {
            if (rows == null) throw new Device.Failure("The phone's contacts can't be read.");
            while (rows.moveToNext()) {
                String name = rows.isNull(1) ? "" : rows.getString(1);
                Device.Contact contact = contacts.computeIfAbsent(rows.getString(0),
                        id -> new Device.Contact(id, name, new ArrayList<>(), new ArrayList<>()));
                String kind = rows.getString(2);
                String value = rows.getString(3);
                if (kind.equals(StructuredName.CONTENT_ITEM_TYPE) || TextUtils.isEmpty(value)) continue;
                List<String> values = kind.equals(Phone.CONTENT_ITEM_TYPE) ? contact.phones : contact.emails;
                if (!values.contains(value)) values.add(value);
            }
        }
        return new ArrayList<>(contacts.values());
    }

    static String create(ContentResolver resolver, String name, String phone, String email) throws Device.Failure {
        ArrayList<ContentProviderOperation> batch = new ArrayList<>();
        batch.add(ContentProviderOperation.newInsert(RawContacts.CONTENT_URI)
                .withValue(RawContacts.ACCOUNT_TYPE, null)
                .withValue(RawContacts.ACCOUNT_NAME, null)
                .build());
        batch.add(row(StructuredName.CONTENT_ITEM_TYPE, StructuredName.DISPLAY_NAME, name).build());
        if (!TextUtils.isEmpty(phone)) {
            batch.add(row(Phone.CONTENT_ITEM_TYPE, Phone.NUMBER, phone).withValue(Phone.TYPE, Phone.TYPE_MOBILE).build());
        }
        if (!TextUtils.isEmpty(email)) {
            batch.add(row(Email.CONTENT_ITEM_TYPE, Email.ADDRESS, email).withValue(Email.TYPE, Email.TYPE_OTHER).build());
        }
        Uri raw;
        try {
            raw = resolver.applyBatch(ContactsContract.AUTHORITY, batch)[0].uri;
        } catch (OperationApplicationException refused) {
            throw new Device.Failure("The phone refused to add the contact.");
        } catch (RemoteException lost) {
            throw new IllegalStateException("The contacts provider died, perhaps after adding the contact", lost);
        }
        // Reading gives the ids of merged contacts, which differ from those of the raw ones.
        try (Cursor rows = resolver.query(raw, new String[] {RawContacts.CONTACT_ID}, null, null, null)) {
            return rows != null && rows.moveToFirst() && !rows.isNull(0) ? rows.getString(0) : raw.getLastPathSegment();
        }
    }

    private static ContentProviderOperation.Builder row(String kind, String column, String value) {
        return ContentProviderOperation.newInsert(Data.CONTENT_URI)
                .withValueBackReference(Data.RAW_CONTACT_ID, 0)
                .withValue(Data.MIMETYPE, kind)
                .withValue(column, value);
    }
}
