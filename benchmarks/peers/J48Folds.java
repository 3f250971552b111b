import java.io.PrintWriter;
import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;

/** Cross-validates J48. Arguments: its options as one string, then the tables that learners.py wrote. */
public class J48Folds {
    public static void main(String[] args) throws Exception {
        for (String table : Arrays.copyOfRange(args, 1, args.length)) {
            try (PrintWriter answers = new PrintWriter(table + ".answers");
                    PrintWriter sizes = new PrintWriter(table + ".sizes")) {
                crossValidate(args[0], DataSource.read(table + ".arff"), answers, sizes);
            }
        }
    }

    static void crossValidate(String options, Instances rows, PrintWriter answers, PrintWriter sizes) throws Exception {
        double[] foldOf = rows.attributeToDoubleArray(0);
        double[] folds = Arrays.stream(foldOf).distinct().sorted().toArray();
        rows.deleteAttributeAt(0);
        rows.setClassIndex(rows.numAttributes() - 1);
        for (double fold : folds) {
            Instances training = new Instances(rows, 0);
            for (int row = 0; row < foldOf.length; row++) {
                if (foldOf[row] != fold || folds.length == 1) training.add(rows.instance(row));
            }
            J48 tree = new J48();
            tree.setOptions(Utils.splitOptions(options));
            tree.buildClassifier(training);
            long empty = tree.toString().lines().filter(line -> line.endsWith("(0.0)")).count();
            sizes.println((tree.measureNumLeaves() - empty) + "," + empty + "," + tree.measureTreeSize());
            for (int row = 0; row < foldOf.length; row++) {
                if (foldOf[row] != fold) continue;
                answers.print(row);
                for (double share : tree.distributionForInstance(rows.instance(row))) answers.print("," + share);
                answers.println();
            }
        }
    }
}
