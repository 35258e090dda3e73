"""Words by which personal details are known. All are in lower case and without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# In headers

NAME_OF_A_PERSON = _words("""
    surname forename firstname lastname fullname givenname familyname middlename maidenname nickname username fname
    lname initials vorname nachname familienname geburtsname prenom apellido apellidos cognome sobrenome apelido
    voornaam achternaam fornamn efternamn fornavn efternavn etternavn etunimi sukunimi imie nazwisko jmeno prijmeni
    soyad soyadı фамилия имя отчество фио прізвище 姓名 氏名 姓 名字 성명
""")
NAME_OF_ANYTHING = _words("name names nom nombre nombres nome naam namn navn nimi isim nama 名前 이름 الاسم اسم नाम")
PART_OF_A_NAME = _words("""
    first last given family middle maiden full legal preferred birth real sur your complet completo famille
    voller vollstandiger
""")
PERSON = _words("""
    patient pat pt person people participant subject respondent customer cust client member user employee staff student
    pupil teacher child mother father parent spouse partner guardian kin carer caregiver contact doctor dr physician gp
    surgeon nurse clinician therapist provider attending owner holder cardholder applicant candidate author sender
    recipient passenger guest resident tenant driver donor buyer caller agent manager reviewer interviewer victim
    suspect witness defendant insured beneficiary billing shipping patienten kunde kunden arzt mitarbeiter kontakt
    ansprechpartner medecin paciente cliente medico paziente klant pacjent пациент пациента клиент клиента
""")
ADDRESS = _words("""
    address addresses addr street adresse anschrift strasse wohnort rue direccion domicilio calle indirizzo endereco
    morada rua adres straat adress osoite ulica adresa alamat адрес улица 地址 住址 住所 주소 العنوان पता
""")
PHONE = _words("""
    phone telephone tel mobile cell cellphone fax whatsapp telefon handy rufnummer mobil portable telefono movil
    celular cellulare telefone telemovel telefoon puhelin telepon телефон телефона 电话 電話 手机 手機 전화 الهاتف फोन
""")
MAIL = _words("email mail courriel correo epost почта 邮箱 郵箱 メール 이메일")
PERSONAL_NUMBER = _words("""
    nhs ssn nino passport iban bsn cpf dni pesel aadhaar personnummer versicherten reisepass
    passeport pasaporte снилс 身份证
""")
PERSONAL_NUMBER_PHRASES = frozenset({"social security", "national insurance", "driving licence", "driver license"})
# These say which of several is meant, or join the others.
FILLERS = _words("""
    no nr num number numero nummer номер line primary secondary main alt alternate other home work private daytime
    evening current s of the and de du des del der di do da d et y und electronico 号码 番号 번호
""")
YES_OR_NO = _words("has have is own owns with hat tiene")

# In cells. Names that are also common words or places, such as May, White or Charlotte, are left out.

GIVEN_NAMES = _words("""
    james john robert michael william david richard joseph thomas charles christopher daniel matthew anthony mark
    donald steven stephen paul andrew joshua kenneth kevin brian george timothy ronald edward jason jeffrey ryan jacob
    gary nicholas eric jonathan larry justin scott brandon benjamin samuel gregory alexander patrick frank raymond jack
    dennis jerry tyler aaron adam nathan henry peter kyle noah ethan jeremy keith roger sean liam oliver harry ian alan
    simon tom bob mike chris alex sam ben dan joe mary patricia jennifer linda elizabeth barbara susan jessica sarah
    karen lisa nancy betty margaret sandra ashley kimberly emily donna michelle carol amanda dorothy melissa deborah
    stephanie rebecca sharon laura cynthia kathleen amy angela shirley anna anne ann brenda pamela emma nicole helen
    samantha katherine catherine christine rachel janet maria heather diane ruth julie olivia joyce kelly lauren joan
    judith megan andrea hannah jane alice sophie sophia sara julia lucy claire hans klaus jurgen wolfgang stefan
    andreas uwe markus lukas jan jens lars erik anders sven ursula monika petra sabine renate katharina lena ingrid eva
    jean pierre michel philippe alain nicolas francois jacques louis marie nathalie isabelle sylvie camille jose juan
    luis carlos antonio manuel francisco javier miguel pedro jorge alejandro fernando joao paulo ana carmen isabel
    lucia marta elena giuseppe giovanni marco luca francesco giulia francesca piotr krzysztof tomasz katarzyna agnieszka
    ivan sergey dmitry olga natalia mohammed muhammad mohamed ahmed ahmad ali omar hassan mehmet mustafa fatima aisha
    ayse raj rahul amit sanjay priya anita wei jing hiroshi yuki александр сергеи дмитрии андреи алексеи иван владимир
    елена ольга наталья анна мария татьяна ирина
""")
FAMILY_NAMES = _words("""
    smith johnson williams jones miller davis wilson anderson taylor moore martin thompson harris clark lewis robinson
    walker allen wright nelson adams campbell mitchell roberts carter phillips evans turner parker edwards collins
    stewart morris murphy davies hughes garcia rodriguez martinez hernandez lopez gonzalez perez sanchez ramirez torres
    fernandez gomez diaz silva oliveira souza pereira ferreira muller mueller schmidt schneider fischer weber meyer
    wagner becker schulz hoffmann dubois durand moreau lefebvre rossi russo bianchi jansen hansen johansson andersson
    nielsen nowak kowalski ivanov yilmaz kaya nguyen tran kim lee chen wang li zhang liu yang huang wu singh kumar patel
    sharma khan sato suzuki tanaka иванов иванова смирнов смирнова кузнецов кузнецова попов петров петрова
""")
EAST_ASIAN_FAMILY_NAMES = _words("""
    王 李 张 張 刘 劉 陈 陳 杨 楊 黄 赵 趙 吴 吳 周 徐 孙 朱 胡 郭 何 林 罗 郑 梁 谢 宋 唐
    佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 山田 김 이 박 최 정 강 조 윤 장 임
""")
